process Operators = (? integer x; boolean b; event tick; ! integer y, z init 1;)
  (| (y, z) := Split(x cell b init 0, b)
   | n := (n $ 2 init -1) + LIMIT * x / 2 modulo 3
   | (| c := if not b and x /= 0 xor n <= +y then true else false or x = z
      | e := (tick ^+ (when c)) ^* ^x |) where boolean c; event e end
   | n ^= x | y ^< tick | z ^# (x ^- b)
   |)
  where
    constant integer LIMIT = 2 * 4;
    integer n;
    process Split = (? integer v; boolean left; ! integer l, r;)
      (| l := v when left | r := (v when not left) default r $ init 0 |);
  end;
