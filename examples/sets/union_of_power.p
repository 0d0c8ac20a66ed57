% A set is the union of its subsets.
include('sets.ax').
fof(union_of_power, conjecture, ![A]: big_union(power(A)) = A).
