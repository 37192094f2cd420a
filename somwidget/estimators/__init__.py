"""The public estimators and `Run`: thin shells around the training loop."""
