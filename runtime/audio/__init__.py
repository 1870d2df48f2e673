"""Audio in the forms that people ask for: another sample rate, a file format, captions."""
