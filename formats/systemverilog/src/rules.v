// Above all, the operators that can give x. Yosys's own rules would pick a convenient value instead.

(* techmap_celltype = "$shiftx" *)
module select_or_free (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  wire [Y_WIDTH-1:0] \$selected , \$valid ;
  \$shift #(.A_SIGNED(0), .B_SIGNED(B_SIGNED), .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(Y_WIDTH))
    bits (.A(A), .B(B), .Y(\$selected )), range (.A({A_WIDTH{1'b1}}), .B(B), .Y(\$valid ));
  assign Y = \$selected | ~\$valid & {Y_WIDTH{1'bx}};
endmodule

(* techmap_celltype = "$div $mod" *)
module divide_or_free (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  parameter _TECHMAP_CELLTYPE_ = "";
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  wire [Y_WIDTH-1:0] \$result ;
  if (_TECHMAP_CELLTYPE_ == "$div")
    \$div #(.A_SIGNED(A_SIGNED), .B_SIGNED(B_SIGNED), .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(Y_WIDTH))
      quotient (.A(A), .B(B), .Y(\$result ));
  else
    \$mod #(.A_SIGNED(A_SIGNED), .B_SIGNED(B_SIGNED), .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(Y_WIDTH))
      remainder (.A(A), .B(B), .Y(\$result ));
  assign Y = |B ? \$result : {Y_WIDTH{1'bx}};
endmodule

// One bit more than the operands holds the least signed number divided by -1.
(* techmap_celltype = "vouch_narrow_div vouch_narrow_mod" *)
module divide_narrowly (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  parameter _TECHMAP_CELLTYPE_ = "";
  localparam SIGNED = A_SIGNED && B_SIGNED;
  localparam NEEDED = (A_WIDTH > B_WIDTH ? A_WIDTH : B_WIDTH) + SIGNED;
  localparam WIDTH = NEEDED < Y_WIDTH ? NEEDED : Y_WIDTH;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  wire [WIDTH-1:0] \$result ;
  if (_TECHMAP_CELLTYPE_ == "vouch_narrow_div")
    \$div #(.A_SIGNED(A_SIGNED), .B_SIGNED(B_SIGNED), .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(WIDTH))
      quotient (.A(A), .B(B), .Y(\$result ));
  else
    \$mod #(.A_SIGNED(A_SIGNED), .B_SIGNED(B_SIGNED), .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(WIDTH))
      remainder (.A(A), .B(B), .Y(\$result ));
  assign Y = {{Y_WIDTH{SIGNED && \$result [WIDTH-1]}}, \$result };
endmodule

(* techmap_celltype = "vouch_known" *)
module always_known (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  assign Y = 1;
endmodule
