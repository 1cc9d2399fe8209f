"""The model that does research, with its tools and its budget."""
