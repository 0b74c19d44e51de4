; Lamps switch in pairs, so an odd number of them is never lit.
(define (domain lamps)
  (:requirements :strips :negative-preconditions :equality)
  (:predicates (lit ?lamp))
  (:action light
    :parameters (?a ?b)
    :precondition (and (not (= ?a ?b)) (not (lit ?a)) (not (lit ?b)))
    :effect (and (lit ?a) (lit ?b))))
