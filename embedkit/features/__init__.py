"""What taggers and role labellers make their features of."""
