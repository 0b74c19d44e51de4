"""The grammar that templates share. It knows English and some Chinese, and no template."""
