(define (domain rooms)
  (:requirements :strips :typing)
  (:types room)
  (:predicates (at ?r - room) (door ?from ?to - room) (lit ?r - room))
  (:action walk
    :parameters (?from ?to - room)
    :precondition (and (at ?from) (door ?from ?to))
    :effect (and (at ?to) (not (at ?from))))
  (:action light
    :parameters (?r - room)
    :precondition (at ?r)
    :effect (lit ?r)))
