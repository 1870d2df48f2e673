"""Chinese, Japanese and Korean, which write figures alike and say them differently."""
