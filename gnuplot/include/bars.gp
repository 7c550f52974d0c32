# A bar for each row of `table`, whose columns are name, value and the text beside the bar.

stats table using 2 nooutput
set xrange [0:max(STATS_max, 1e-9) * 1.22]
set yrange [max(rows, 8) - 0.4:-0.6]
set ytics scale 0
set grid noytics xtics
unset key

plot table using 2:0:(0):2:($0 - 0.36):($0 + 0.36):yticlabels(1) \
         with boxxyerror linecolor rgb colour, \
     table using 2:0:3 with labels left offset 0.7, 0 textcolor rgb ink
