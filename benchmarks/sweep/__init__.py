"""Time every command and public call on a small input and a large one, beside its fastest peer."""
