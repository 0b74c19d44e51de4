; A ferry carries one van at a time between islands, and pays a toll on each route.
(define (domain ferry)
  (:requirements :strips :typing :action-costs)
  (:types van island)
  (:predicates
    (docked ?at - island)
    (parked ?v - van ?at - island)
    (aboard ?v - van)
    (empty)
    (route ?from ?to - island))
  (:functions (total-cost) (toll ?from ?to - island))

  (:action sail
    :parameters (?from ?to - island)
    :precondition (and (docked ?from) (route ?from ?to))
    :effect (and (not (docked ?from)) (docked ?to) (increase (total-cost) (toll ?from ?to))))

  (:action board
    :parameters (?v - van ?at - island)
    :precondition (and (docked ?at) (parked ?v ?at) (empty))
    :effect (and (not (parked ?v ?at)) (not (empty)) (aboard ?v) (increase (total-cost) 1)))

  (:action land
    :parameters (?v - van ?at - island)
    :precondition (and (docked ?at) (aboard ?v))
    :effect (and (not (aboard ?v)) (empty) (parked ?v ?at) (increase (total-cost) 1))))
