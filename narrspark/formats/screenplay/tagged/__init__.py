"""Screenplays that label each paragraph: Fountain, FDX and the XML of research corpora."""
