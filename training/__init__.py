"""Makes the pretrained weights: `python -m training`. Not part of the wheel."""
