(define (domain logistics)
  (:requirements :strips :typing)
  (:types truck airplane - vehicle
          package vehicle - thing
          thing place city)
  (:predicates
    (at ?thing - thing ?place - place)
    (in ?package - package ?vehicle - vehicle)
    (in-city ?place - place ?city - city)
    (is-airport ?place - place))

  (:action load-truck
    :parameters (?package - package ?truck - truck ?place - place)
    :precondition (and (at ?package ?place) (at ?truck ?place))
    :effect (and (not (at ?package ?place)) (in ?package ?truck)))

  (:action unload-truck
    :parameters (?package - package ?truck - truck ?place - place)
    :precondition (and (in ?package ?truck) (at ?truck ?place))
    :effect (and (not (in ?package ?truck)) (at ?package ?place)))

  (:action load-airplane
    :parameters (?package - package ?airplane - airplane ?place - place)
    :precondition (and (at ?package ?place) (at ?airplane ?place))
    :effect (and (not (at ?package ?place)) (in ?package ?airplane)))

  (:action unload-airplane
    :parameters (?package - package ?airplane - airplane ?place - place)
    :precondition (and (in ?package ?airplane) (at ?airplane ?place))
    :effect (and (not (in ?package ?airplane)) (at ?package ?place)))

  (:action drive-truck
    :parameters (?truck - truck ?from ?to - place ?city - city)
    :precondition (and (at ?truck ?from) (in-city ?from ?city) (in-city ?to ?city))
    :effect (and (not (at ?truck ?from)) (at ?truck ?to)))

  (:action fly-airplane
    :parameters (?airplane - airplane ?from ?to - place)
    :precondition (and (at ?airplane ?from) (is-airport ?from) (is-airport ?to))
    :effect (and (not (at ?airplane ?from)) (at ?airplane ?to))))
