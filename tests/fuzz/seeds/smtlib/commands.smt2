(set-info :source |two
lines|) ; a comment
(set-option :produce-models true)
(set-logic ALL)
(declare-sort U 0)
(declare-fun f (U Int) (_ BitVec 8))
(declare-const |a b| String)
(define-fun g ((u U)) Bool (= (f u 1) #xff (concat #b0101 #x1)))
(push 2)
(assert (= |a b| "say ""no"""))
(pop 1)
(check-sat-assuming (true (not false)))
(get-value (|a b|))
(exit)
