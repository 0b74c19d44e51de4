"""The grammar that templates share. It knows English and some Chinese, and no template.

A text goes through `tokens`, then `parsing`, which covers each sentence with rules written in the
notation of `patterns`. A `reader` then calls each rule's function in turn, on a `discourse`.
"""
