"""The kinds of export, and the options that each takes. `--help` needs them, so nothing is slow."""

SUFFIXES = {
    "pairs": (".jsonl", ".parquet", ".csv"),
    "salience": (".jsonl", ".parquet"),
    "alignarr": (),
    "recaps": (".md", ".srt", ".otio", ".edl", ".mp4", ".jsonl", ".parquet", ".csv"),
    "video": (),
    "requests": (".jsonl",),
    "catalog": (".sql",),
}
"""By kind, what the name of its file may end in. A kind with none writes a folder."""

KINDS_OF_OPTION = {
    "film": ("pairs", "salience", "alignarr", "video", "requests"),
    **dict.fromkeys(["series", "episode"], ("pairs", "recaps", "video", "requests")),
    "min_confidence": ("pairs", "salience", "alignarr", "video"),
    "splits": ("pairs", "salience"),
    **dict.fromkeys(["no_text", "negatives", "max_tokens", "tokenizer"], ("pairs",)),
    **dict.fromkeys(["media", "audio_track", "no_sync", "fps", "handles"], ("recaps", "video")),
    "cut": ("video",),
    **dict.fromkeys(["config", "settings", "again"], ("requests",)),
}
