% A larger set has more subsets.
include('sets.ax').
fof(power_monotone, conjecture, ![A,B]: (subset(A,B) => subset(power(A),power(B)))).
