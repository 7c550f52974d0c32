# A histogram of times, from a `table` whose columns are from (ns), to (ns) and count.

stats table using 1 name "time" nooutput
stats table using 3 name "count" nooutput
@duration_axis
set xrange [time_min / 2:time_max * 3]

# The rare long ones matter most, and would vanish from a linear axis.
base = 0
if (count_max > 100) { base = 0.5; set logscale y; set format y "%.0s%c"; unset mytics }
if (count_max < 8) { set ytics 1 }
set yrange [base:count_max * (base > 0 ? 2 : 1.1)]
unset key

plot table using 1:3:($1 * 1.015):($2 / 1.015):(base):3 with boxxyerror linecolor rgb colour
