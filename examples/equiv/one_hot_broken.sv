// A register for each station, but the last one drops the token.
module ring (
    input  logic       clk,
    input  logic       rst,
    input  logic       pass,
    output logic [3:0] token
);
  always_ff @(posedge clk)
    if (rst) token <= 1;
    else if (pass) token <= token << 1;
endmodule
