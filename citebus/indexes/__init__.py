"""What the dense and the sparse index share."""
