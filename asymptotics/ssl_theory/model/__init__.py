"""What a question is about: the mixture, the kernel and the amounts of data."""
