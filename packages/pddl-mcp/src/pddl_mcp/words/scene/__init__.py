"""What blocks, delivery and logistics share: named things that start and end somewhere.

The rule sets are `references` (names, lists, pronouns), `introductions` ("there are two trucks"),
`placements` ("p1 is at l1", "take it to l2") and `small_talk`. They work on `state.Scene`.
"""
