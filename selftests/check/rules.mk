# SPDX-License-Identifier: GPL-2.0
# The programs that check_test runs, beside the stand-in runtime. Part of ../Makefile.

checked_programs := $(addprefix $(stub)/check_,bugs bugs_archive correct random)

# Backtraces must name each scenario.
$(stub)/check-%.o: check/%.c
	$(call step,CC)$(COMPILE) -I. -g -fno-optimize-sibling-calls -fno-ipa-icf -c -o $@ $<

link_check_bugs := $(stub)/check-bugs.o
link_check_bugs_archive := $(stub)/check-bugs.o -l:libbpu_mem.a -l:libbpu_mem_dnn.a
link_check_correct := $(stub)/check-correct.o -lbpu_mem -lbpu_mem_dnn
link_check_random := $(stub)/check-random.o -lbpu_mem -lbpu_mem_dnn

$(checked_programs): $(addprefix $(stub)/check-,client.o bugs.o correct.o random.o) \
		     $(out)/system.o $(out)/model_client.o $(stub_libs) $(libs) $(shared_libs)
	$(call step,LD)$(CC) $(CFLAGS) $(stub_flags) -o $@ $< $(link_$(@F)) $(out)/system.o \
		$(out)/model_client.o -ldnn -l:libcnn_intf.so.1 -ldl -pthread

stub_files += $(checked_programs)
