"""The default method: passages of all earlier episodes, ranked by a model of broadcast recaps."""
