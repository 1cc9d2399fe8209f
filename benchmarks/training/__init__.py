"""Scripts that fit the weights shipped in the package."""
