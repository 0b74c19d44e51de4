"""The grammar that templates share. It knows English and some Chinese, and no template.

A text goes through `tokens`, then `parsing`, which covers each sentence with rules written in the
notation of `patterns`. `reader` then calls the method of each rule in turn.

Each reader adds one layer of rules to the one before it, and a template starts from any of them:

    frame           joints, courtesies, "at first", "the goal is"
    references      names, lists and pronouns
    placements      what is where, at the start and in the end
    introductions   "there are two trucks, t1 and t2"
    scene           "p1 is at l1", "take it to l2"
    prose           small talk that states no fact

`names` reads noun phrases, and `register` gives each thing one name. `chatter` holds the words of
small talk, and `suspicion` finds a rule that hides in them.
"""
