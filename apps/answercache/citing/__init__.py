"""Library passages that FAQ and encyclopedia entries cite."""
