"""The only owner of the language model's client."""
