"""What the engines that read phonemes share."""
