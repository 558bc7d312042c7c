"""The method `threads`: single sentences, by eight weights and an index of key lines."""
