"""The one training loop: a frozen configuration goes in, and codebooks come out.

On one machine the result depends on the data, the parameters, the seed and the steering log
alone, bit for bit. Every schedule value and every choice of row is a function of the step.
"""
