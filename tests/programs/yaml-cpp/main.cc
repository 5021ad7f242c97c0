#include <iostream>
#include <map>
#include <string>
#include <yaml-cpp/yaml.h>

int main()
{
	std::map<std::string, int> outcomes;
	for (int i = 0; i < 200; i++) {
		std::string text = "name: item" + std::to_string(i) + "\nsizes: [1, 2, " +
				   (i % 4 ? "3" : "three");
		if (i % 10)
			text += "]\n";
		try {
			YAML::Node node = YAML::Load(text);
			node["total"] = node["sizes"][2].as<int>() + i;
			outcomes["written"] += YAML::Dump(node).size();
		} catch (const YAML::ParserException &) {
			outcomes["unparsed"]++;
		} catch (const std::exception &) {
			outcomes["unconverted"]++;
		}
	}
	for (const auto &[name, count] : outcomes)
		std::cout << name << ' ' << count << '\n';
}
