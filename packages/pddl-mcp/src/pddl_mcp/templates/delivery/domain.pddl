; An agent with no load fact may carry any number of items.
(define (domain delivery)
  (:requirements :adl)
  (:types agent item - thing
          thing place amount)
  (:predicates
    (at ?thing - thing ?place - place)
    (holding ?agent - agent ?item - item)
    (connected ?from ?to - place)
    (locked ?from ?to - place)
    (opens ?key - item ?from ?to - place)
    (forbidden ?place - place)
    (load ?agent - agent ?n - amount)
    (capacity ?agent - agent ?n - amount)
    (full ?agent - agent)
    (next ?n ?m - amount))

  (:action move
    :parameters (?agent - agent ?from ?to - place)
    :precondition (and (at ?agent ?from) (connected ?from ?to)
                       (not (locked ?from ?to)) (not (forbidden ?to)))
    :effect (and (not (at ?agent ?from)) (at ?agent ?to)))

  (:action pickup
    :parameters (?agent - agent ?item - item ?place - place)
    :precondition (and (at ?agent ?place) (at ?item ?place) (not (full ?agent)))
    :effect (and (not (at ?item ?place)) (holding ?agent ?item)
      (forall (?n ?m - amount)
        (when (and (load ?agent ?n) (next ?n ?m))
              (and (not (load ?agent ?n)) (load ?agent ?m))))
      (forall (?n ?m - amount)
        (when (and (load ?agent ?n) (next ?n ?m) (capacity ?agent ?m))
              (full ?agent)))))

  (:action drop
    :parameters (?agent - agent ?item - item ?place - place)
    :precondition (and (at ?agent ?place) (holding ?agent ?item))
    :effect (and (not (holding ?agent ?item)) (at ?item ?place) (not (full ?agent))
      (forall (?n ?m - amount)
        (when (and (load ?agent ?m) (next ?n ?m))
              (and (not (load ?agent ?m)) (load ?agent ?n))))))

  (:action unlock
    :parameters (?agent - agent ?key - item ?from ?to - place)
    :precondition (and (at ?agent ?from) (holding ?agent ?key)
                       (locked ?from ?to) (opens ?key ?from ?to))
    :effect (and (not (locked ?from ?to)) (not (locked ?to ?from)))))
