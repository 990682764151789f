"""SemQL, the tree language of IRNet (Guo et al. 2019), with what it needs to say all of Query."""
