#include "shop.h"

int main() { return order("tea") == 6 ? 0 : 1; }
