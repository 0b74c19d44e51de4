(define (domain blocks)
  (:requirements :strips :typing :negative-preconditions)
  (:types block)
  (:predicates
    (on ?x ?below - block)
    (on-table ?x - block)
    (clear ?x - block)
    (holding ?x - block)
    (fixed ?x - block)
    (arm-empty))

  (:action pickup
    :parameters (?x - block)
    :precondition (and (clear ?x) (on-table ?x) (arm-empty) (not (fixed ?x)))
    :effect (and (holding ?x) (not (clear ?x)) (not (on-table ?x)) (not (arm-empty))))

  (:action putdown
    :parameters (?x - block)
    :precondition (holding ?x)
    :effect (and (clear ?x) (on-table ?x) (arm-empty) (not (holding ?x))))

  (:action stack
    :parameters (?x ?below - block)
    :precondition (and (holding ?x) (clear ?below))
    :effect (and (on ?x ?below) (clear ?x) (arm-empty) (not (holding ?x)) (not (clear ?below))))

  (:action unstack
    :parameters (?x ?below - block)
    :precondition (and (on ?x ?below) (clear ?x) (arm-empty) (not (fixed ?x)))
    :effect (and (holding ?x) (clear ?below)
                 (not (on ?x ?below)) (not (clear ?x)) (not (arm-empty)))))
