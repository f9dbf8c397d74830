# SPDX-License-Identifier: GPL-2.0
# Draws the cost of a cycle from the benchmark's output, one panel for each file.
#
# usage: gnuplot -c plot.gp FILE... >cycle.svg
set terminal svg size 460 * ARGC, 400 font "sans-serif,12" background "white"
set multiplot layout 1, ARGC
set logscale xy
set grid
set key top left Left reverse
set xlabel "bytes, cacheable"
set ylabel "guest instructions per cycle"
set format y "%.0s%c"
set xtics ("12" 12, "4 KiB" 4096, "900 KiB" 921600, "64 MiB" 67108864)
set yrange [1e3:1e8]

select_rows(file, name) = \
	sprintf("< awk '$1 == \"cycle\" && $2 == \"%s\" && $4 == \"cacheable\"' '%s'", name, file)
list_baselines(file) = system(sprintf( \
	"awk '$1 == \"cycle\" && $2 ~ /^(mainline|vendor)/ && !seen[$2]++ { print $2 }' '%s'", file))

do for [i = 1:ARGC] {
	file = ARGV[i]
	set title system(sprintf("sed -n '1s/^# //p' '%s'", file)) noenhanced
	baselines = list_baselines(file)
	plot for [n = 1:words(baselines)] select_rows(file, word(baselines, n)) using 3:10 \
		with linespoints linetype n + 2 linewidth 1.5 title word(baselines, n).", total", \
	     select_rows(file, "HB_SYS") using 3:10 with linespoints linetype 1 linewidth 2.5 \
		title "bpu\\_mem, total", \
	     select_rows(file, "HB_SYS") using 3:6 with linespoints linetype 1 linewidth 2.5 \
		dashtype 2 title "bpu\\_mem, caller"
}
unset multiplot
