; pytyr sees that every first step is a dead end; the enumeration has to walk on past them.
(define (domain lock)
  (:requirements :strips)
  (:predicates (key) (open) (won) (on ?x))
  (:action unlock :parameters () :precondition (key) :effect (and (open) (not (key))))
  (:action fiddle :parameters (?x) :precondition (open) :effect (on ?x))
  (:action win :parameters () :precondition (and (key) (open)) :effect (won)))
