"""What can be read off a codebook: errors, the U-matrix, clusters and projections."""
