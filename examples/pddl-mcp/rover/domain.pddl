; Numeric: driving drains a battery, which recharges only in the sun.
(define (domain rover)
  (:requirements :strips :typing :numeric-fluents)
  (:types site)
  (:predicates (at ?s - site) (track ?from ?to - site) (sunny ?s - site) (sampled ?s - site))
  (:functions (charge) (capacity) (length ?from ?to - site))

  (:action drive
    :parameters (?from ?to - site)
    :precondition (and (at ?from) (track ?from ?to) (>= (charge) (length ?from ?to)))
    :effect (and (not (at ?from)) (at ?to) (decrease (charge) (length ?from ?to))))

  (:action recharge
    :parameters (?s - site)
    :precondition (and (at ?s) (sunny ?s) (< (charge) (capacity)))
    :effect (assign (charge) (capacity)))

  (:action sample
    :parameters (?s - site)
    :precondition (and (at ?s) (>= (charge) 0.5))
    :effect (and (sampled ?s) (decrease (charge) 0.5))))
