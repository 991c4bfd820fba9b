"""The disclosure bundle. Only `packing` needs Django: `frweb verify` runs the rest with no database."""
