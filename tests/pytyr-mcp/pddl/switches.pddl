(define (domain switches)
  (:requirements :strips)
  (:predicates (on ?switch))
  (:action press :parameters (?switch) :precondition (and) :effect (on ?switch)))
