# A histogram of times, from a `table` whose columns are from (ns), to (ns) and count.

stats table using 1:3 nooutput
@duration_axis
set xrange [STATS_min_x / 2:STATS_max_x * 3]

# The rare long ones matter most, and would vanish from a linear axis.
base = 0
if (STATS_max_y > 100) { base = 0.5; set logscale y; set format y "%.0s%c"; unset mytics }
if (STATS_max_y < 8) { set ytics 1 }
set yrange [base:STATS_max_y * (base > 0 ? 2 : 1.1)]
unset key

plot table using 1:3:($1 * 1.015):($2 / 1.015):(base):3 with boxxyerror linecolor rgb colour
