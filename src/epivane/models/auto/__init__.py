"""The default model: the pretrained network, adapted where replay on the data shows a gain."""
