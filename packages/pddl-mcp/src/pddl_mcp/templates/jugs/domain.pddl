(define (domain jugs)
  (:requirements :adl :numeric-fluents)
  (:types vessel)
  (:predicates (can-fill) (can-empty))
  (:functions (holds ?jug - vessel) (capacity ?jug - vessel))

  (:action fill
    :parameters (?jug - vessel)
    :precondition (and (can-fill) (< (holds ?jug) (capacity ?jug)))
    :effect (assign (holds ?jug) (capacity ?jug)))

  (:action empty
    :parameters (?jug - vessel)
    :precondition (and (can-empty) (> (holds ?jug) 0))
    :effect (assign (holds ?jug) 0))

  (:action pour-all
    :parameters (?from ?to - vessel)
    :precondition (and (not (= ?from ?to)) (> (holds ?from) 0)
                       (<= (+ (holds ?from) (holds ?to)) (capacity ?to)))
    :effect (and (assign (holds ?from) 0) (increase (holds ?to) (holds ?from))))

  (:action pour-until-full
    :parameters (?from ?to - vessel)
    :precondition (and (not (= ?from ?to)) (< (holds ?to) (capacity ?to))
                       (> (+ (holds ?from) (holds ?to)) (capacity ?to)))
    :effect (and (decrease (holds ?from) (- (capacity ?to) (holds ?to)))
                 (assign (holds ?to) (capacity ?to)))))
