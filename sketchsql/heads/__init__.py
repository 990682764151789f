"""What a head is, and each head's grammar. No torch."""
