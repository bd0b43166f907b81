// Only declares, so debug information has no checksum of it.
#pragma once
#include <string>

int price_of(int count, std::string /* name */);
int weight_of(std::string name);
int tax_of(std::string name);
int bulk_of(std::string name);
