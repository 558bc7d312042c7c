"""Sentences, tokens, names, pronouns and concepts."""
