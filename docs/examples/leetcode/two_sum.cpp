class Solution {
public:
    vector<int> twoSum(vector<int>& nums, int target) {
        unordered_map<int, int> places;
        for (int i = 0; i < int(nums.size()); i++) {
            if (places.count(target - nums[i])) return {places[target - nums[i]], i};
            places[nums[i]] = i;
        }
        return {};
    }
};
