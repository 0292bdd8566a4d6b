"""Where the parts of a large job are kept and worked on: memory, a disk, or a cluster."""
