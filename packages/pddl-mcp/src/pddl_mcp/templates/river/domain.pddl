; A larger boat adds cross-with-2, cross-with-3 and so on, which take their items in order.
(define (domain river)
  (:requirements :adl)
  (:types cargo bank)
  (:predicates
    (boat-at ?bank - bank)
    (at ?item - cargo ?bank - bank)
    (opposite ?from ?to - bank)
    (conflict ?a ?b - cargo)
    (listed-before ?a ?b - cargo))

  (:action cross-alone
    :parameters (?from ?to - bank)
    :precondition (and (boat-at ?from) (opposite ?from ?to)
      (forall (?a ?b - cargo)
        (not (and (conflict ?a ?b) (at ?a ?from) (at ?b ?from)))))
    :effect (and (not (boat-at ?from)) (boat-at ?to)))

  (:action cross-with
    :parameters (?item - cargo ?from ?to - bank)
    :precondition (and (boat-at ?from) (opposite ?from ?to) (at ?item ?from)
      (forall (?a ?b - cargo)
        (not (and (conflict ?a ?b) (at ?a ?from) (at ?b ?from)
                  (not (= ?a ?item)) (not (= ?b ?item))))))
    :effect (and (not (boat-at ?from)) (boat-at ?to) (not (at ?item ?from)) (at ?item ?to))))
