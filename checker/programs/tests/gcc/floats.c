struct sample { float weight; double value; } samples[] = { { 0.1f, 1e10 }, { 2, -0x1.8p3 } };
double half(float x) { return x / 2; }
old(x) float x; { return x * 4; }

int main(void) {
    double sum = 0;
    for (int i = 0; i < 2; i++) sum += samples[i].weight * samples[i].value;
    float third = 1.0f / 3;
    unsigned long long bits;
    memcpy(&bits, &sum, sizeof bits);
    SEE(bits); SEE(third == 1.0 / 3); SEE((int)-half(7)); SEE(old(third)); SEE(!third);
    SEE((float)16777217 == 16777216); SEE((double)-1u); SEE(third++ < 1); SEE(third > 1 ? 2 : 2.5);
    double zero = 0, nan = zero / zero;
    SEE(nan != nan); SEE(nan <= 1); SEE(1 / -zero < 0); SEE((_Bool)0.5);
}
