  // No standard call tells whether an assertion has failed. Verilator counts its errors, and
  // other simulators write them to a log.
  integer vouch_errors = 0, vouch_own_errors = 0;
  bit vouch_can_tell = 0;
`ifdef VERILATOR
  // Another assertion may fail first, even at time 0, and must not end the run.
  integer vouch_status = $c32("(Verilated::threadContextp()->errorLimit(1 << 30), 0)");

  task vouch_watch;
    if (vouch_last_step > 0) vouch_errors = $c32("Verilated::threadContextp()->errorCount()");
  endtask

  task vouch_count;
    vouch_errors = $c32("Verilated::threadContextp()->errorCount()") - vouch_errors;
    vouch_can_tell = 1;
  endtask
`else
  integer vouch_log, vouch_length, vouch_status;
  reg [8*4096:1] vouch_line;

  task vouch_watch;
    $fflush;
    vouch_log = $fopen(vouch_log_name, "r");
    if (vouch_log != 0) begin
      vouch_status = $fseek(vouch_log, 0, 2);
      vouch_length = $ftell(vouch_log);
      // The log of an earlier run does not grow by this line.
      $display("Step %0d is the last.", vouch_last_step);
      $fflush;
      vouch_can_tell = $fgets(vouch_line, vouch_log) != 0;
      vouch_status = $fseek(vouch_log, vouch_last_step > 0 ? vouch_length : 0, 0);
    end
  endtask

  task vouch_count;
    $fflush;
    if (vouch_can_tell)
      while ($fgets(vouch_line, vouch_log) != 0) begin
        if ($sscanf(vouch_line, "ERROR:%c", vouch_status) == 1) vouch_errors++;
        if ($sscanf(vouch_line, vouch_own_error, vouch_status) == 1) vouch_own_errors++;
      end
  endtask
`endif

  task vouch_end;
    vouch_count;
    if (vouch_own_errors > 0)
      $fatal(1, "FAILED: %0s in step %0d", vouch_property, vouch_last_step);
    else if (vouch_errors > 0)
      $fatal(1, "FAILED in step %0d: look for %0s among the errors above", vouch_last_step, vouch_property);
    else if (vouch_can_tell)
      $fatal(1, "NOT REPRODUCED: %0s did not fail in step %0d%0s", vouch_property, vouch_last_step, vouch_excuse);
    else
      $fatal(1, "UNCONFIRMED without the log %0s: look for %0s above", vouch_log_name, vouch_property);
  endtask
