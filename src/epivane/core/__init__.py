"""The values and contracts that every other layer is built on."""
