"""The plans that align films and episodes, and the steps that they share."""
